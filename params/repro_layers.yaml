# proofbook run repro-layers -f params/repro_layers.yaml
manifest: params/inputs/repro_layers # one manifest, or a folder of them
require_files: true # every digest must have a file to be compared with
