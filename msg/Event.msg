# Something that changed what the tracker does. Published on ~/events, reliable and transient local,
# so a recorder that starts late still gets the last 50.

# The stamp is the tracker's clock.
std_msgs/Header header

# From 1 in each run of the node.
uint32 number

# The node became ready, or a parameter changed.
uint8 SETTINGS=0
# Tracker.init succeeded. A target that already had this id ends here, with no STOPPED of its own.
uint8 STARTED=1
# The target was stopped or replaced by one with another id, or the node is ending.
uint8 STOPPED=2
# A start, a stop or a change of a parameter was refused, and changed nothing.
uint8 REFUSED=3
uint8 kind

# The target's. Empty for an event that concerns none.
string id

# For people: what happened, and why.
string reason

# In every event, so that each stands alone: the parameters now in force as a JSON object by name,
# null where unset. Those named like the fields of TrackerSettings are the keywords of Tracker.
string settings
# Tracker.weights_hash and Tracker.device.
string weights_hash
string device

# The rest is for STARTED; a refused start has the box or point that was asked for.

# The stamp of the image that Tracker.init was given, which may differ from the request's.
builtin_interfaces/Time image_stamp

# What Tracker.init was given: the point, as x and y, unless that is empty, and otherwise the box.
# After a start from a point, the box is the one that the tracker found there.
Box box
float64[] point

# Empty unless the request carried its own image. Then Tracker.init was given this JPEG or PNG
# file, as srrt_core.pixels.decode_compressed reads it, and image_stamp is the request's stamp.
uint8[] image
