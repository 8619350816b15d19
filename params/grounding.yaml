# The bundled example, which is invented. Point the four paths at your own files.
corpus: params/inputs/grounding/corpus
codes: params/inputs/grounding/codes.txt
must_ground: params/inputs/grounding/must_ground.txt  # optional: codes known to be good
traces: params/inputs/grounding/trace.json  # optional: a trace, or a folder of them

match: token  # or substring, to see what that lets through
min_length: 3
# A code is inert when it reaches both of these.
inert_documents: 10
inert_share: 0.05
