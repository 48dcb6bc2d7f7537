"""Frames and annotations: videos, image folders, cameras, bags and benchmark layouts."""
