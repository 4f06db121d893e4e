# roomtrack's settings. Save this file, and a running tracker uses it within a second.
# `roomtrack check` finds mistakes.
#
# The everyday settings come first. Each of the others shows its default after a '#', which you
# remove to change it. While the '#' is there, presets and better defaults can still reach it.

# The camera or recording, such as /dev/video0, genicam://, rtsp://host/path or walk.tif. Empty
# finds a camera. Needs a restart.
source:

# What results, events and Home Assistant call this camera. Needs a restart.
name: room

# A set of values to start from: thesis, chroma-key, neural. Empty is the defaults.
preset:

# What counts as foreground.
detection:
  # Smallest difference from the background that counts, in grey levels of 255. Lower is more
  # sensitive. Useful range: 5 to 40.
  threshold: 19.0
  # Deepest darkening that is taken for a shadow, as a share of the light. Lower is more sensitive.
  # Useful range: 0 to 0.7.
  shadow: 0.35
  # Smallest blob that can be a person, in percent of the picture. Lower is more sensitive. Useful
  # range: 0.02 to 1.
  min_area: 0.08
  # How many standard deviations of each pixel's noise add to the threshold. Lower is more
  # sensitive. Useful range: 1 to 8.
  noise_factor: 3.0

# When someone counts as present.
people:
  # How far a blob must travel to be a person, in multiples of its own size. Lower is more
  # sensitive. Useful range: 0.1 to 1.5.
  confirm_travel: 0.17
  # Seconds that someone who vanishes away from an exit stays present. Higher holds them longer.
  hidden_s: 20.0
  # Seconds that the colours of someone who left are kept, to give their id back. 0 keeps nothing.
  remember_s: 600.0
  # How unlike their old colours someone may be and get their id back, 0 to 1. Higher gives more ids
  # back. Useful range: 0.1 to 0.6.
  return_distance: 0.28
  # Once the floor is calibrated, anything lower than this, in metres, is not a person. Lower is
  # more sensitive.
  #min_height_m: 0.7

# What the window and --video show.
window:
  # With silhouettes or boxes, only those are drawn, and never the picture. Else off.
  privacy: "off"
  # The picture's height on screen and in --video, in pixels.
  #height: 600
  # Seconds of each person's path to draw behind them. 0 draws none.
  #trail_s: 2.5

# ---- Rarely needed from here on ------------------------------------------------------------------

# Several cameras: each has a name, a source, and any settings that differ from the rest of this
# file.
#cameras: []

# How the source is opened. `roomtrack devices` lists what each camera offers.
camera:
  # A framegrabber's input, by number or name. Empty takes the one with a signal. Needs a restart.
  #input:
  # A framegrabber's TV standard, such as PAL, NTSC or SECAM. Empty detects it. Choices: PAL, NTSC,
  # SECAM, PAL-M, PAL-N, PAL-NC, PAL-60, NTSC-443. Needs a restart.
  #standard:
  # Fewest columns to ask of a webcam. Higher gives a sharper window, and is slower. 0 is the
  # working size. Needs a restart.
  #min_width: 0
  # Hold a Linux webcam's exposure and white balance where they settle. For rooms whose light does
  # not change. Needs a restart.
  #lock: false
  # A Linux webcam's fixed exposure, in milliseconds. Higher is brighter. Empty leaves it to the
  # camera. Needs a restart.
  #exposure_ms:
  # A Linux webcam's fixed white balance, in kelvin: 2800 for bulbs, 6500 for daylight. Empty leaves
  # it. Needs a restart.
  #white_balance_k:
  # GenTL producers for GenICam, as .cti files or folders. Empty uses GENICAM_GENTL64_PATH. Needs a
  # restart.
  #producers: []
  # GenICam features to set, in order, such as {ExposureAuto: Off, ExposureTime: 8000}. Needs a
  # restart.
  #features: {}
  # Frames a second of a recording that does not give its own rate, such as a folder of pictures.
  # Needs a restart.
  #recording_rate_hz: 25.0

# How the picture of the empty room is kept up to date.
background:
  # Seconds in which it follows slow change. Higher is more sensitive. Useful range: 0.5 to 20.
  #adapt_s: 3.0
  # Seconds that foreground which is not a person must rest before it joins the background. Higher
  # is more sensitive. Useful range: 0.5 to 5.
  #settle_s: 1.2
  # Seconds that something a person sets down stays in the mask. It is never a person.
  #object_s: 20.0
  # Seconds in which it follows foreground that is not a person, before that settles; the thesis's
  # α. 0 is never.
  #covered_s: 0.0
  # How much of a pixel's rate of change carries on, as in the thesis's Kalman filter, 0 to 0.9.
  #momentum: 0.0

# How much each cue counts in the sum rule. A cue with a weight of 0 is not computed.
weights:
  # Distance from the background, allowing for shadow, noise and shake.
  #difference: 1.0
  # The colour difference ΔE from the background.
  #delta_e: 0.0
  # The Kalman mask: any band passes its own adaptive threshold.
  #kalman: 0.0
  # How much the ratio to the background varies in each block.
  #ratio: 0.0
  # Edges in the difference of lightness, which soft shadows lack.
  #gradient: 0.0
  # The probability that a colour is the person's and not the room's.
  #colour: 0.0
  # Difference from both of the last two frames. It sees only what moves.
  #three_frame: 0.0
  # Distance from the colour of a plain backdrop.
  #chroma_key: 0.0

# The constants of single cues. They all follow detection.threshold too.
cues:
  # How fast the Kalman threshold rises, per second, under foreground that is not a person; the
  # thesis's k. Lower is more sensitive.
  #kalman_growth: 0.5
  # The side of the ratio cue's blocks, in working pixels.
  #ratio_block_px: 20
  # The chroma key's [red, green, blue], as the camera sees it. Empty learns it from the picture.
  #backdrop:
  # How far the backdrop's colour may stray, as a share of it. Lower is more sensitive.
  #backdrop_tolerance: 0.25
  # Let furniture stand before the backdrop, by using the difference cue there. false keys on colour
  # alone.
  #backdrop_props: true

# How the cues become one score.
fusion:
  # sum takes the cues by their weights. network takes those that its model was trained on.
  #rule: sum
  # The cues' mean, or the network's output, that is foreground. Lower is more sensitive.
  #level: 0.5
  # How steeply the score rises around that level. Lower fills more gaps, but drops faint blobs.
  #contrast: 1.0
  # Pass the score through a 3×3 median filter before its threshold.
  #median: false
  # The network's file, from `roomtrack train`. Empty is the built-in one.
  #model:
  # Fuse only around changed blobs and people's boxes, predicted by their velocity or by optical
  # flow. Choices: off, velocity, flow.
  #boxes: "off"

# Colour spaces, and the Gaussian mixtures that model the colours of each person and of the room.
colour:
  # The space that the background, the cues and the tracker work in. lab is slower. Choices: ycbcr,
  # lab. Needs a restart.
  #planes: ycbcr
  # The white point of lab: [red, green, blue] of something white, as the camera sees it. Equal
  # values are D65. Needs a restart.
  #white: [255, 255, 255]
  # The space of the mixtures, which leave out its lightness. Choices: lab, rg, hsv, ycbcr.
  #model_space: lab
  # The most Gaussians in a mixture. Higher is slower.
  #most_components: 6
  # How many earlier samples a mixture keeps as it adapts; the thesis's L. Higher is steadier.
  #memory: 3

# The methods that follow people and tell them apart. docs/tracking-methods.md describes each.
tracking:
  # How looks are remembered: histogram, mean_colour, mixture (of Gaussians) or rbf (a network).
  #appearance: histogram
  # How a predicted position is improved: by silhouette, or by a neural map of each person.
  #localiser: silhouette
  # What says who is who after an occlusion: looks alone, or features (looks, position, size and
  # feet).
  #matcher: looks
  # Seconds that someone must be clear of others before their id is final. Higher checks longer.
  #provisional_s: 0.7
  # Features matcher: seconds over which size and feet are averaged. Higher is steadier.
  #smoothing_s: 0.15
  # Features matcher: how near predicted boxes must come for an occlusion, in body sizes. Higher
  # expects more.
  #occlusion_margin: 0.05
  # Features matcher: weights of colour, position, size and feet if everyone was occluded.
  #weights_all_occluded: [0.4, 0.1, 0.25, 0.25]
  # Features matcher: the same weights if someone stayed clear.
  #weights_some_occluded: [0.4, 0.3, 0.15, 0.15]
  # Features matcher: ways to divide a group that are put to the vote when it splits. 0 holds no
  # vote.
  #most_hypotheses: 6
  # Merge blobs, and refuse those that are no person or group, by a 3D box model.
  #mobiles: false
  # Mobiles: seconds that a newcomer lasts without fitting the box model. Higher is more patient.
  #unconfirmed_s: 1.0
  # Networks: the log-likelihood ratio above which a colour is the person's. Lower takes more
  # colours.
  #label_threshold: 0.65
  # Networks: a new neuron's width over its distance from the nearest. Higher is smoother.
  #neuron_overlap: 0.8
  # Networks: neurons for one person. A group has twice as many.
  #most_neurons: 24
  # Networks: a box of more pixels than this is read in regions. Lower is faster and coarser.
  #regions_above_px: 1000
  # Neural localiser: someone is behind a thing when their map's density is at a low level, or has a
  # drop.
  #static_occlusion: level
  # Neural localiser: that level, or that drop as a share of the usual density.
  #static_density: 0.1
  # Neural localiser: the share of a box that another must cover for one of them to coast. Lower
  # coasts sooner.
  #dynamic_overlap: 0.6

# The size at which the tracker works. A source of any other size or shape is stretched to it.
picture:
  # Columns. Higher finds smaller people, and is slower. Needs a restart.
  #width: 192
  # Rows. Higher finds smaller people, and is slower. Needs a restart.
  #height: 144

# Places in the picture. Points are [x, y], as fractions of its width and height from the top left.
scene:
  # Polygons where nobody new is found, such as screens and mirrors. People may still pass.
  #ignore: []
  # Polygons where people can leave, besides the border and where others have entered.
  #doors: []

# Gives positions in metres, and tells people from pets. Set all five or none; `roomtrack calibrate`
# draws them.
floor:
  # The four corners of a rectangle on the floor, in order around it, as [x, y] fractions of the
  # picture.
  #corners:
  # Metres from the first corner to the second, and from the second to the third.
  #sides_m:
  # Where something upright, such as a person or a door, meets the floor.
  #foot:
  # The top of that thing.
  #head:
  # Its height in metres.
  #height_m:

# Zones and counting lines, judged at the feet. Points are [x, y], as fractions of the picture.
room:
  # Areas with their own count, each like {name: sofa, points: [[0, 0.5], [0.4, 0.5], [0, 1]]}.
  #zones: []
  # Counting lines, each like {name: door, points: [[0.2, 0.7], [0.6, 0.7]]}. Across a line drawn
  # from left to right, 'in' is down the picture; swap the points to turn it round.
  #lines: []
  # Seconds that someone must be gone, or across a line or a zone's edge, to count. Lower is more
  # sensitive.
  #hold_s: 0.3
  # How far outside a zone someone must step to leave it, in body heights. Lower is more sensitive.
  #zone_margin: 0.08
  # How far past a line someone must step to cross it, in body heights. Lower is more sensitive.
  #line_margin: 0.22

# Counts and events to an MQTT broker, where Home Assistant finds them by itself.
mqtt:
  # The broker, as mqtt://USER@HOST:PORT, or mqtts:// for TLS. The password is read from
  # ROOMTRACK_MQTT_PASSWORD. Needs a restart.
  #url:
  # For TLS, a PEM file of the authority that signed the broker's certificate, if private. Needs a
  # restart.
  #ca_file:
  # What every topic starts with. Needs a restart.
  #topic: roomtrack
  # Whether to announce the room to Home Assistant. Needs a restart.
  #discovery: true
  # Home Assistant's discovery prefix. Needs a restart.
  #discovery_topic: homeassistant

# People as TUIO 1.1 cursors and blobs, for interactive installations.
tuio:
  # Where to send, as HOST:PORT, such as 127.0.0.1:3333. Needs a restart.
  #address:

# A Prometheus endpoint with frames, drops, latency and signal. It needs the `metrics` extra.
metrics:
  # Where to listen: a port such as 9477 for this machine alone, or 0.0.0.0:9477 for the whole
  # network. Needs a restart.
  #address:
