"""ROS 2: nodes, message conversion and bags. No decision is made here."""
