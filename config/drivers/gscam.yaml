# For drone.launch.py, which gives the pipeline.
/**:
  ros__parameters:
    image_encoding: rgb8
    # Publish each frame as soon as it is decoded.
    sync_sink: false
    reopen_on_eof: true
    camera_name: camera
    frame_id: camera_optical_frame
