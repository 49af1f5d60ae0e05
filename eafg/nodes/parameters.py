"""Every node's parameters. The launch files take their arguments from here too."""

from eafg_ros.graph.parameters import Parameter

SCENE = (
    Parameter("scene", "kitchen", "kitchen, pantry, random or a scene file. Only the simulator reads its objects."),
    Parameter("seed", 0, "Fixes the scene's layout and all sampling.", least=0),
)
ROBOT = Parameter("robot", "pr2", "pr2 or a robot file.")
GATE = Parameter(
    "gate",
    "audited",
    "audited, paper, off (the paper's baseline) or module:Class.",
    ("audited", "paper", "off"),
    own=True,
)
ACTIONS = Parameter("actions", "", "Actions of your own, each as module:Class, with commas between them.")
DETECTOR = Parameter("detector", "labels", "labels (a simulator's), markers, vlm or module:Class.", hardware="markers")
SERVED_GATE = Parameter(
    "gate",
    "audited",
    "audited, paper or module:Class. auto is audited for a request with requirements, else paper. off serves nothing.",
    (*GATE.choices, "auto"),
    own=True,
)
MODEL = (
    Parameter(
        "model",
        "offline",
        "offline (rules, not a VLM), openai:ID, gemini:ID or module:Class. Keys come from the environment.",
    ),
    Parameter("base_url", "", "The model's server, such as http://localhost:8000/v1. It may hold no key."),
    Parameter("cookbook", "", "A file with recipes of your own, for the offline model."),
    Parameter("prompts", "", "A folder of prompts to use in place of the bundled ones."),
    Parameter("model_timeout", 180.0, "Seconds for one request to the model."),
    Parameter("model_retries", 3, "How often a request is sent again after a passing fault."),
    Parameter("temperature", -1.0, "The model's temperature. Not sent when negative."),
    Parameter("reasoning_effort", "", "The model's reasoning effort. Not sent when empty."),
    Parameter("max_images", 8, "The most images in one request."),
    Parameter("image_size", 1024, "The longest edge of an image, in pixels."),
    Parameter("max_tokens", 0, "The most tokens in one reply. Not sent when 0.", least=0),
    Parameter("constrain", False, "Hold a small local model to short replies and valid literals."),
    Parameter("model_extra", "", "A JSON object merged into each request. Any node can read it, so put no key in it."),
)
EPISODE = (
    Parameter("goal", "", "A goal to pursue at once, such as 'make chicken soup'. When empty, wait for achieve_goal."),
    Parameter(
        "out", "", "The first run's folder, new or empty; later runs add -2, -3. By default, new ones in ./runs."
    ),
    Parameter("exit_when_done", False, "End the process once `goal` is over, with the exit status of `eafg run`."),
    Parameter("reset", True, "Put the simulated scene back as it began before each goal."),
    Parameter("rounds", 5, "The model's rounds of evidence."),
    Parameter("mosaic", True, "Show the model all of a round's images, not only the last."),
    Parameter("findings", True, "Retain findings between rounds."),
    Parameter("labels", True, "Draw names and boxes on the model's images."),
)
SOLVER = Parameter(
    "solver", "builtin", "Our PDDLStream solver, or upstream's from $PDDLSTREAM_PATH.", ("builtin", "pddlstream")
)
SIMULATION = (
    Parameter("sim", "pybullet", "The simulator, or none for a real robot.", ("pybullet", "gazebo", "none")),
    Parameter("gui", False, "Watch in the simulator's own window."),
    Parameter("real_time_factor", 0.0, "The most that motion may outrun real time. 0 is no limit.", least=0),
    Parameter(
        "publish_rate", 10.0, "Ticks of the clock and joint states a wall second. More load every node.", least=4
    ),
)
PATIENCE = (
    Parameter("start_timeout", 30.0, "Seconds that a goal waits for a node that has not started.", least=0),
    Parameter("silence_timeout", 4.0, "Seconds without a heartbeat after which a node counts as dead.", least=1),
)
HARDWARE = Parameter("hardware", False, "Take the defaults for a real robot, as `sim` none does, in the simulator too.")
CONFIRM = Parameter("confirm", False, "Wait for the service confirm_plan before each plan.", hardware=True)
DRY_RUN = Parameter("dry_run", False, "Look, plan and show the first plan, but send the robot no command.")
LOCATE = Parameter("locate", False, "Refine the scene's pose by the reference markers on its fixtures.", hardware=True)
CARE = (
    Parameter("speed", 1.0, "The share of the planned speeds to move at.", least=0.01, most=1, hardware=0.25),
    Parameter("stale_timeout", 0.5, "Seconds after which a real robot's joint state or odometry is stale.", least=0.05),
)
ARM = (
    Parameter(
        "arm", "auto", "What moves the arm. auto is moveit where moveit_py is installed.", ("auto", "moveit", "direct")
    ),
    Parameter("moveit_config", "", "A MoveIt configuration package, or its folder, in place of the bundled one."),
)
BEARINGS = (
    Parameter("map_error", 0.0, "Metres by which the simulated localisation is off.", least=0, most=0.3, hardware=0.05),
    Parameter("drift", 0.0, "The share by which simulated odometry overrates.", least=0, most=0.1, hardware=0.002),
)
REPLAY = (
    Parameter("bag", "", "A run's folder, or a bag."),
    Parameter("run", 0, "Which of a bag's runs, from 1. 0 is for a bag with only one.", least=0),
    Parameter("exit_when_done", True, "End the process after the replay, with the exit status of `eafg replay`."),
)
REPLAYED_DETECTOR = Parameter("detector", "", "The detector that reads the frames again. By default, the run's.")
ANSWERS = Parameter("answers_from", "", "A bag whose recorded answers stand in for the model, in a replay.")

PARAMETERS = {
    "evidence_planner": (
        *SCENE,
        ROBOT,
        GATE,
        DETECTOR,
        ACTIONS,
        *MODEL,
        *EPISODE,
        SOLVER,
        SIMULATION[0],
        *PATIENCE,
        HARDWARE,
        CONFIRM,
        DRY_RUN,
    ),
    "feasibility_gate": (*SCENE, ROBOT, SERVED_GATE, *MODEL, ANSWERS, REPLAY[1]),
    "tamp_server": (*SCENE, ROBOT, SOLVER, ACTIONS),
    "executor": (*SCENE, ROBOT, DETECTOR, SIMULATION[0], *PATIENCE, HARDWARE, DRY_RUN, LOCATE, *CARE, *ARM),
    "simulator": (*SCENE, ROBOT, DETECTOR, ACTIONS, *SIMULATION, HARDWARE, LOCATE, *BEARINGS),
    "replayer": (*REPLAY, REPLAYED_DETECTOR, *PATIENCE),
}
