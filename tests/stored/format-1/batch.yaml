runs:
  - study: mine.ipynb
