name: proofbook
channels:
  - conda-forge
dependencies:
  # pyswisseph has wheels up to Python 3.11; newer versions need a C compiler.
  - python=3.11
  - git
  - pip
  - pip:
      - -c constraints.txt
      - -e .
