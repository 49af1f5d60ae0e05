# What a model is shown. CheckFeasibility says which fields may be left empty.

string goal                     # In words.
Layout layout
Predicate[] predicates          # Those that the reply may use.
Picture[] pictures
EvidenceState evidence
uint32 round                    # The round being judged, from 1.
uint32 rounds                   # How many rounds the model gets in all.
string[] objects                # The names of the objects seen so far.
string holding                  # The name of the object in the hand, if any.
Requirements[<=1] requirements  # The audited gate needs them.
Binding[] bindings              # Those that the gate has accepted so far.
string[] feedback               # Why the last reply was overruled or sent back.
Rejection[] rejections          # Those that the model has made, and not taken back.
string[] unsearched             # Under audit: the places where something that is still sought could rest unseen.
float64[] look_seconds          # For each of those, about how long a look would take. Only with many stores.
float64[] room_left             # With those: the floor that could still hide it. A shelf at a handy height counts 1.
NamedInstance[] instances       # The seen objects of no known kind.
