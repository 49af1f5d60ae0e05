# The bundled kitchen somewhere in a building's map, as a real depth camera would see it.
extends: kitchen
pose: {at: [12.4, -3.1], yaw: 140}
faults: {labels: false, markers: true, depth_noise: 0.002, depth_holes: 0.05, depth_unit: mm}
