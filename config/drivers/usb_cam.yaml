# For usb_camera.launch.py. `v4l2-ctl --list-formats-ext` shows what a camera offers.
/**:
  ros__parameters:
    video_device: /dev/video0
    # Nearly every webcam gives this, and the tracker reads it as it is. Over USB 2, 720p at 30 Hz
    # needs mjpeg2rgb.
    pixel_format: yuyv
    image_width: 640
    image_height: 480
    framerate: 30.0
    camera_name: camera
    frame_id: camera_optical_frame
    # The driver would set 50, which is dark on many cameras.
    brightness: -1
