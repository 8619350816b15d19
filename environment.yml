name: proofbook
channels:
  - conda-forge
dependencies:
  - python=3.11
  - git
  - pip
  - pip:
      - -c constraints.txt
      - -e .
