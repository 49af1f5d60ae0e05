# One look through the camera. The three images are of one size and registered to each other.

sensor_msgs/Image color             # rgb8 or bgr8.
sensor_msgs/Image depth             # Along the optical axis, as 32FC1 in m or 16UC1 in mm. 0 or NaN is no reading.
sensor_msgs/Image labels            # 16UC1 or mono16. Of width 0 when the camera gives none.
Label[] legend                      # Value n of the labels stands for entry n - 1.
sensor_msgs/CameraInfo camera_info  # The images are taken to be rectified, and only k is read.
geometry_msgs/Pose camera_pose      # The optical frame (z ahead, x right, y down) in the world.
RobotState robot
bool localized true                 # False until the robot has measured its pose in the scene: the depth is then not used.
