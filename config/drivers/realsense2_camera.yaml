# For ground_robot.launch.py.
/**:
  ros__parameters:
    rgb_camera.color_profile: 640x480x30
    depth_module.depth_profile: 640x480x30
    # The tracker needs depth pixel for pixel with the colour image, and with its stamp.
    align_depth.enable: true
    enable_sync: true
    enable_color: true
    enable_depth: true
    enable_infra1: false
    enable_infra2: false
    enable_gyro: false
    enable_accel: false
