# proofbook run claim-audit -f params/claim_audit.yaml
claims: params/inputs/claim_audit/claims.yaml
root: params/inputs/claim_audit/project # nothing outside this folder is read
allow_commands: false # read the claims file's commands before you set this
today: "2026-03-07" # the day after the invented report; leave it out for your own claims
