# The defaults, and examples for what is unset by default. docs/ros.md describes each parameter.
/**:
  ros__parameters:
    model: sam2
    device: auto
    runtime: tuned
    redetect: true
    # give_up_after: 10.0
    # carry: 4
    # weights: /opt/models/sam2
    # regulator: /opt/models/regulator.safetensors
    # threads: 2
    # radius: 4.0
    deadline: 0.01
    stale_timeout: 0.5
    history_seconds: 3.0
    history_megabytes: 256.0
    max_targets: 8
    # follow_id: car
    clicks: auto
    rectified: false
    depth_tolerance: 0.05
    # target_width: 0.5
    # target_height: 1.7
    debug_rate: 10.0
