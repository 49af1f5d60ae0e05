# Object kinds. Metres; angles in degrees. The origin is the middle of the underside, and x runs along a long object.
chicken_leg:
  mass: 0.15
  parts:
    - {ellipsoid: [0.085, 0.06, 0.06], at: [0.0325, 0, 0.03], colour: [0.76, 0.42, 0.16]}
    - {cylinder: [0.046, 0.05], taper: 0.4, at: [-0.012, 0, 0.03], rpy: [0, -90, 0], colour: [0.76, 0.42, 0.16]}
    - {cylinder: [0.014, 0.035], at: [-0.05, 0, 0.03], rpy: [0, 90, 0], colour: [0.96, 0.93, 0.84], grip: false}
    - {ellipsoid: [0.018, 0.018, 0.018], at: [-0.066, 0.007, 0.03], colour: [0.96, 0.93, 0.84], grip: false}
    - {ellipsoid: [0.018, 0.018, 0.018], at: [-0.066, -0.007, 0.03], colour: [0.96, 0.93, 0.84], grip: false}
salt_shaker:
  mass: 0.12
  traits: [shaker]
  symmetry: 0
  parts:
    - {cylinder: [0.05, 0.09], colour: [0.97, 0.97, 1.0]}
    - {cylinder: [0.048, 0.02], taper: 0.75, at: [0, 0, 0.1], colour: [0.62, 0.65, 0.7], grip: false}
    - {cylinder: [0.0506, 0.025], at: [0, 0, 0.045], colour: [0.2, 0.4, 0.85], paint: true}
    - {cylinder: [0.018, 0.001], at: [0, 0, 0.11], colour: [0.15, 0.15, 0.15], paint: true}
pepper_shaker:
  mass: 0.12
  traits: [shaker]
  symmetry: 0
  parts:
    - {cylinder: [0.05, 0.09], colour: [0.16, 0.13, 0.12]}
    - {cylinder: [0.048, 0.02], taper: 0.75, at: [0, 0, 0.1], colour: [0.62, 0.65, 0.7], grip: false}
    - {cylinder: [0.0506, 0.025], at: [0, 0, 0.045], colour: [0.75, 0.2, 0.12], paint: true}
    - {cylinder: [0.018, 0.001], at: [0, 0, 0.11], colour: [0.15, 0.15, 0.15], paint: true}
pot:
  mass: 0.8
  symmetry: 2
  vessel: {diameter: 0.28, height: 0.16, colour: [0.72, 0.16, 0.13]}
  parts:
    - {box: [0.024, 0.08, 0.014], at: [0.15, 0, 0.125], colour: [0.12, 0.12, 0.12], grip: false}
    - {box: [0.024, 0.08, 0.014], at: [-0.15, 0, 0.125], colour: [0.12, 0.12, 0.12], grip: false}
pot_lid:
  mass: 0.3
  traits: [lid]
  symmetry: 0
  parts:
    - {cylinder: [0.286, 0.016], taper: 0.7, colour: [0.75, 0.77, 0.8], grip: false}
    - {cylinder: [0.036, 0.055], at: [0, 0, 0.0435], colour: [0.12, 0.12, 0.12]}
carrot:
  mass: 0.08
  parts:
    - {cylinder: [0.038, 0.125], taper: 0.4, at: [0.0125, 0, 0.019], rpy: [0, 90, 0], colour: [0.96, 0.46, 0.06]}
    - {cylinder: [0.024, 0.025], taper: 0.4, at: [-0.0625, 0, 0.019], rpy: [0, 90, 0], colour: [0.2, 0.6, 0.15], grip: false}
onion:
  mass: 0.11
  symmetry: 0
  parts:
    - {ellipsoid: [0.06, 0.06, 0.055], colour: [0.83, 0.62, 0.3]}
    - {cylinder: [0.02, 0.018], taper: 0.2, at: [0, 0, 0.061], colour: [0.66, 0.46, 0.2], grip: false}
potato:
  mass: 0.14
  ellipsoid: [0.09, 0.056, 0.05]
  colour: [0.66, 0.51, 0.32]
tomato:
  mass: 0.1
  symmetry: 0
  parts:
    - {ellipsoid: [0.06, 0.06, 0.052], colour: [0.88, 0.1, 0.07]}
    - {cylinder: [0.022, 0.006], taper: 0.3, at: [0, 0, 0.053], colour: [0.15, 0.5, 0.12], grip: false}
milk_carton:
  mass: 0.5
  traits: [upright]
  symmetry: 4
  parts:
    - {box: [0.07, 0.07, 0.17], colour: [0.96, 0.96, 0.96]}
    - {cylinder: [0.07, 0.02], taper: 0.4, at: [0, 0, 0.18], colour: [0.96, 0.96, 0.96], grip: false}
    - {cylinder: [0.026, 0.01], at: [0, 0, 0.195], colour: [0.15, 0.4, 0.85], grip: false}
    - {box: [0.0706, 0.0706, 0.06], at: [0, 0, 0.075], colour: [0.15, 0.4, 0.85], paint: true}
cereal_box:
  mass: 0.4
  traits: [upright]
  symmetry: 2
  parts:
    - {box: [0.06, 0.2, 0.21], colour: [0.98, 0.78, 0.1]}
    - {box: [0.0606, 0.17, 0.04], at: [0, 0, 0.175], colour: [0.8, 0.12, 0.1], paint: true}
    - {cylinder: [0.11, 0.0606], at: [0, 0, 0.08], rpy: [0, 90, 0], colour: [0.97, 0.95, 0.88], paint: true}
mug:
  mass: 0.25
  traits: [upright]
  parts:
    - {cylinder: [0.066, 0.09], colour: [0.1, 0.55, 0.55]}
    - {cylinder: [0.056, 0.001], at: [0, 0, 0.09], colour: [0.2, 0.12, 0.06], paint: true}
    - {box: [0.028, 0.012, 0.01], at: [0.045, 0, 0.07], colour: [0.1, 0.55, 0.55], grip: false}
    - {box: [0.028, 0.012, 0.01], at: [0.045, 0, 0.025], colour: [0.1, 0.55, 0.55], grip: false}
    - {box: [0.01, 0.012, 0.055], at: [0.057, 0, 0.0475], colour: [0.1, 0.55, 0.55], grip: false}
