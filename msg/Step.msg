# One call of the library's Tracker.update, and its answer.
#
# To replay a target: build a Tracker from its STARTED Event's settings and call init as that Event
# says. Then take the steps of every Track whose `start` is that Event's number, in order, and for
# each call retune(radius=fixed_radius or None, redetect=redetect) and update(image, time).
# The steps are all the images that the library saw, those of a late box's catch-up included.

# From 1 for each start, so a gap means that a Track is missing from the recording.
uint32 number

# The image's stamp. If stamps repeat, as in a looping bag, the latest such image before the Track.
builtin_interfaces/Time stamp

# The `time` that was passed, in seconds.
float64 time

# The two settings that can change while a target runs, as they were for this call.
# A fixed_radius of 0 means regulated.
float64 fixed_radius
bool redetect

# The answer, with the meanings that these fields have in Track.
uint8 state
Box box
float64 score
float64 radius
