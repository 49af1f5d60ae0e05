uint32 FORMAT=1
string STARTED=started
string REQUIREMENTS_ASKED=requirements_asked
string REQUIREMENTS_ANSWERED=requirements_answered
string REQUIREMENTS_FROZEN=requirements_frozen
string SUBGOALS_ASKED=subgoals_asked
string SUBGOALS_ANSWERED=subgoals_answered
string SENT_BACK=sent_back
string GATE_ASKED=gate_asked
string GATE_ANSWERED=gate_answered
string MODEL_FAILED=model_failed
string SUBGOAL_BEGUN=subgoal_begun
string SUBGOAL_ENDED=subgoal_ended
string PLAN_ASKED=plan_asked
string PLAN_ANSWERED=plan_answered
string EXECUTION_ASKED=execution_asked
string EXECUTION_ANSWERED=execution_answered
string FRAME_ASKED=frame_asked
string FRAME_ANSWERED=frame_answered
string DETECTED=detected
string PERCEIVED=perceived
string ENDED=ended
string RESULT=result
uint32 format
uint32 sequence
string run
std_msgs/Header header
string kind
float64 seconds
string phase
uint32 round
string subgoal
uint32 frame_index
string[] faults
string[] names
eafg_msgs/Exchange[] exchanges
eafg_msgs/Start[<=1] start
eafg_msgs/RequirementsQuery[<=1] requirements_query
eafg_msgs/Requirements[<=1] requirements
eafg_msgs/Situation[<=1] situation
eafg_msgs/Proposal[<=1] proposal
eafg_msgs/Belief[<=1] belief
eafg_msgs/Coverage[<=1] coverage
eafg_msgs/Decision[<=1] decision
eafg_msgs/Attempt[<=1] attempt
eafg_msgs/PlanQuery[<=1] plan_query
eafg_msgs/Plan[<=1] plan
eafg_msgs/Unsolved[<=1] unsolved
eafg_msgs/Execution[<=1] execution
eafg_msgs/Frame[<=1] frame
eafg_msgs/Detections[<=1] detections
eafg_msgs/Conclusion[<=1] conclusion
eafg_msgs/RunResult[<=1] result
================================================================================
MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id
================================================================================
MSG: builtin_interfaces/Time
int32 sec
uint32 nanosec
================================================================================
MSG: eafg_msgs/Exchange
string purpose
string prompt
string reply
sensor_msgs/Image[] images
uint64 input_tokens
uint64 output_tokens
================================================================================
MSG: sensor_msgs/Image
std_msgs/Header header
uint32 height
uint32 width
string encoding
uint8 is_bigendian
uint32 step
uint8[] data
================================================================================
MSG: eafg_msgs/Start
string goal
eafg_msgs/Map map
eafg_msgs/RobotModel robot
eafg_msgs/Options options
rcl_interfaces/Parameter[] settings
rcl_interfaces/Parameter[] versions
================================================================================
MSG: eafg_msgs/Map
eafg_msgs/Fixture[] fixtures
eafg_msgs/Joint[] joints
eafg_msgs/Region[] regions
eafg_msgs/Kind[] kinds
float64[4] bounds
================================================================================
MSG: eafg_msgs/Fixture
string name
string type
geometry_msgs/Pose pose
eafg_msgs/Solid[] solids
================================================================================
MSG: geometry_msgs/Pose
geometry_msgs/Point position
geometry_msgs/Quaternion orientation
================================================================================
MSG: geometry_msgs/Point
float64 x
float64 y
float64 z
================================================================================
MSG: geometry_msgs/Quaternion
float64 x
float64 y
float64 z
float64 w
================================================================================
MSG: eafg_msgs/Solid
string BOX=box
string CYLINDER=cylinder
string ELLIPSOID=ellipsoid
string HULL=hull
string shape
geometry_msgs/Vector3 size
geometry_msgs/Pose pose
float64[3] color
float64 taper
float64[] points
bool grip
bool paint
================================================================================
MSG: geometry_msgs/Vector3
float64 x
float64 y
float64 z
================================================================================
MSG: eafg_msgs/Joint
string name
string fixture
string role
geometry_msgs/Pose frame
float64 travel
eafg_msgs/Solid[] solids
eafg_msgs/Handle handle
================================================================================
MSG: eafg_msgs/Handle
geometry_msgs/Pose pose
float64 width
float64 slide
float64 swivel
================================================================================
MSG: eafg_msgs/Region
string name
string owner
string role
geometry_msgs/Pose pose
geometry_msgs/Vector3 size
string[] doors
string control
float64[2] spot
================================================================================
MSG: eafg_msgs/Kind
string name
eafg_msgs/Solid[] solids
string[] traits
eafg_msgs/Cavity[<=1] cavity
uint32 symmetry
float64 mass
================================================================================
MSG: eafg_msgs/Cavity
float64 radius
float64 floor
float64 rim
================================================================================
MSG: eafg_msgs/RobotModel
string name
string urdf
rcl_interfaces/Parameter[] settings
eafg_msgs/Link[] links
================================================================================
MSG: rcl_interfaces/Parameter
string name
rcl_interfaces/ParameterValue value
================================================================================
MSG: rcl_interfaces/ParameterValue
uint8 type
bool bool_value
int64 integer_value
float64 double_value
string string_value
byte[] byte_array_value
bool[] bool_array_value
int64[] integer_array_value
float64[] double_array_value
string[] string_array_value
================================================================================
MSG: eafg_msgs/Link
string name
eafg_msgs/Solid[] solids
string[] harmless
================================================================================
MSG: eafg_msgs/Options
uint64 seed
bool audit
uint32 rounds
bool mosaic
bool findings
bool labels
eafg_msgs/Predicate[] predicates
================================================================================
MSG: eafg_msgs/Predicate
string name
string[] parameters
string meaning
bool evidence
================================================================================
MSG: eafg_msgs/RequirementsQuery
string goal
eafg_msgs/Layout layout
eafg_msgs/Predicate[] predicates
string[] kinds
string[] feedback
================================================================================
MSG: eafg_msgs/Layout
eafg_msgs/Named[] fixtures
eafg_msgs/Named[] joints
eafg_msgs/Named[] regions
string[] stores
================================================================================
MSG: eafg_msgs/Named
string name
string role
string store
================================================================================
MSG: eafg_msgs/Requirements
eafg_msgs/Need[] needs
string[] literals
string[] fixtures
================================================================================
MSG: eafg_msgs/Need
string name
string[] kinds
bool optional
================================================================================
MSG: eafg_msgs/Situation
string goal
eafg_msgs/Layout layout
eafg_msgs/Predicate[] predicates
eafg_msgs/Picture[] pictures
eafg_msgs/EvidenceState evidence
uint32 round
uint32 rounds
string[] objects
string holding
eafg_msgs/Requirements[<=1] requirements
eafg_msgs/Binding[] bindings
string[] feedback
================================================================================
MSG: eafg_msgs/Picture
string caption
sensor_msgs/Image image
string[] labels
================================================================================
MSG: eafg_msgs/EvidenceState
eafg_msgs/Attempt[] history
string summary
string[] findings
================================================================================
MSG: eafg_msgs/Attempt
string DONE=done
string FAILED=failed
string REFUSED=refused
string phase
string subgoal
string status
string reason
string[] blockers
================================================================================
MSG: eafg_msgs/Binding
string need
string label
================================================================================
MSG: eafg_msgs/Proposal
string[] subgoals
bool give_up
string reason
string[] missing
================================================================================
MSG: eafg_msgs/Belief
eafg_msgs/Item[] items
eafg_msgs/JointPosition[] joints
eafg_msgs/Hold[<=1] held
string[] marks
eafg_msgs/RobotState robot
eafg_msgs/Sighting[] sightings
================================================================================
MSG: eafg_msgs/Item
string name
string kind
geometry_msgs/Pose pose
================================================================================
MSG: eafg_msgs/JointPosition
string name
float64 position
================================================================================
MSG: eafg_msgs/Hold
string name
geometry_msgs/Pose grasp
================================================================================
MSG: eafg_msgs/RobotState
sensor_msgs/JointState joints
eafg_msgs/BasePose base
float64 gripper_width
================================================================================
MSG: sensor_msgs/JointState
std_msgs/Header header
string[] name
float64[] position
float64[] velocity
float64[] effort
================================================================================
MSG: eafg_msgs/BasePose
float64 x
float64 y
float64 heading
================================================================================
MSG: eafg_msgs/Sighting
string name
uint32 first_frame
uint32 last_frame
float64 weight
================================================================================
MSG: eafg_msgs/Coverage
eafg_msgs/Grid[] grids
bool rest_is_seen
================================================================================
MSG: eafg_msgs/Grid
string region
uint32[3] shape
geometry_msgs/Vector3 cell
uint8[] free
uint8[] taken
uint32 split
int64[] ruled_out
float64[] strays
================================================================================
MSG: eafg_msgs/Decision
string READY=ready_to_plan
string MORE=need_more_evidence
string HALT=halt
string INCONCLUSIVE=inconclusive
string verdict
string reason
string model_verdict
string[] subgoals
string[] missing
eafg_msgs/Ground[] grounds
eafg_msgs/EvidenceState evidence
eafg_msgs/Binding[] bindings
string[] feedback
================================================================================
MSG: eafg_msgs/Ground
string need
bool optional
string label
int32 frame
eafg_msgs/Searched[] regions
================================================================================
MSG: eafg_msgs/Searched
string region
float64 share_seen
bool cleared
================================================================================
MSG: eafg_msgs/PlanQuery
string subgoal
uint64 seed
uint32 attempt
eafg_msgs/Setback[] setbacks
bool evidence
string[] sought
================================================================================
MSG: eafg_msgs/Setback
string SLIPPED=slipped
string STALLED=stalled
string action
string reason
================================================================================
MSG: eafg_msgs/Plan
eafg_msgs/Step[] steps
bool complete
================================================================================
MSG: eafg_msgs/Step
string FOLLOW=follow
string DRIVE=drive
string GRIP=grip
string CAPTURE=capture
string action
string command
trajectory_msgs/JointTrajectory trajectory
bool constrained
eafg_msgs/BasePose[] base
float64 width
float64[<=1] expected_width
eafg_msgs/Item[] assumed
eafg_msgs/Effect effect
================================================================================
MSG: trajectory_msgs/JointTrajectory
std_msgs/Header header
string[] joint_names
trajectory_msgs/JointTrajectoryPoint[] points
================================================================================
MSG: trajectory_msgs/JointTrajectoryPoint
float64[] positions
float64[] velocities
float64[] accelerations
float64[] effort
builtin_interfaces/Duration time_from_start
================================================================================
MSG: builtin_interfaces/Duration
int32 sec
uint32 nanosec
================================================================================
MSG: eafg_msgs/Effect
eafg_msgs/Hold[<=1] takes
eafg_msgs/Item[<=1] puts
eafg_msgs/JointPosition[<=1] joint
string[] marks
================================================================================
MSG: eafg_msgs/Unsolved
string UNMET_PRECONDITION=unmet_precondition
string OUT_OF_REACH=out_of_reach
string BLOCKED=blocked
string OUT_OF_BUDGET=out_of_budget
string NOTHING_TO_REVEAL=nothing_to_reveal
string cause
string message
string[] blockers
================================================================================
MSG: eafg_msgs/Execution
uint32 done
eafg_msgs/RobotState state
eafg_msgs/Setback[<=1] setback
float64 seconds
================================================================================
MSG: eafg_msgs/Frame
sensor_msgs/Image color
sensor_msgs/Image depth
sensor_msgs/Image labels
eafg_msgs/Label[] legend
sensor_msgs/CameraInfo camera_info
geometry_msgs/Pose camera_pose
eafg_msgs/RobotState robot
================================================================================
MSG: eafg_msgs/Label
string name
string kind
================================================================================
MSG: sensor_msgs/CameraInfo
std_msgs/Header header
uint32 height
uint32 width
string distortion_model
float64[] d
float64[9] k
float64[9] r
float64[12] p
uint32 binning_x
uint32 binning_y
sensor_msgs/RegionOfInterest roi
================================================================================
MSG: sensor_msgs/RegionOfInterest
uint32 x_offset
uint32 y_offset
uint32 height
uint32 width
bool do_rectify
================================================================================
MSG: eafg_msgs/Detections
eafg_msgs/Detection[] objects
eafg_msgs/JointPosition[] joints
eafg_msgs/Box[] boxes
================================================================================
MSG: eafg_msgs/Detection
eafg_msgs/Item item
float64 weight
================================================================================
MSG: eafg_msgs/Box
string name
int32 left
int32 top
int32 right
int32 bottom
================================================================================
MSG: eafg_msgs/Conclusion
string COMPLETED=completed
string FAILED=failed
string HALTED=halted
string INCONCLUSIVE=inconclusive
string CANCELLED=cancelled
string outcome
string reason
string[] missing
string[] uninspected
================================================================================
MSG: eafg_msgs/RunResult
uint32 format
string goal
string outcome
string reason
string[] missing
string[] uninspected
string[] verdicts
eafg_msgs/Attempt[] subgoals
eafg_msgs/Attempt[] tidying
uint32 refused
uint32 sent_back
eafg_msgs/Requirements[<=1] requirements
eafg_msgs/Round[] rounds
eafg_msgs/Truth[<=1] truth
eafg_msgs/Seconds seconds
eafg_msgs/Tokens tokens
rcl_interfaces/Parameter[] options
string folder
================================================================================
MSG: eafg_msgs/Round
string verdict
string model_verdict
string reason
eafg_msgs/Ground[] grounds
string summary
string[] findings
================================================================================
MSG: eafg_msgs/Truth
string[] facts
uint32 collisions
================================================================================
MSG: eafg_msgs/Seconds
float64 model
float64 tamp
float64 perception
float64 simulation
float64 robot_motion
================================================================================
MSG: eafg_msgs/Tokens
uint64 input
uint64 output
uint32 requests
