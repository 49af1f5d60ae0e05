# For ros_gz_bridge: the clock, and an `rgbd_camera` sensor whose <topic> is `camera`, under the names that a robot
# file has by default. gz_ros2_control speaks ROS itself, so joints and controllers need no entry.
- gz_topic_name: /clock
  ros_topic_name: clock
  gz_type_name: gz.msgs.Clock
  ros_type_name: rosgraph_msgs/msg/Clock
  direction: GZ_TO_ROS
- gz_topic_name: /camera/image
  ros_topic_name: camera/color/image_raw
  gz_type_name: gz.msgs.Image
  ros_type_name: sensor_msgs/msg/Image
  direction: GZ_TO_ROS
  lazy: true
- gz_topic_name: /camera/depth_image
  ros_topic_name: camera/depth/image_raw
  gz_type_name: gz.msgs.Image
  ros_type_name: sensor_msgs/msg/Image
  direction: GZ_TO_ROS
  lazy: true
- gz_topic_name: /camera/camera_info
  ros_topic_name: camera/color/camera_info
  gz_type_name: gz.msgs.CameraInfo
  ros_type_name: sensor_msgs/msg/CameraInfo
  direction: GZ_TO_ROS
