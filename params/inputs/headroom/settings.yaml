# What was claimed of series.csv: a steady fall, shown by these points. The team aimed to keep 210,000 tokens.
expect: falling
target_tokens: 210000
claimed:
  S153: 181228
  S159: 172247
  S162: 165767
  S163: 160924
  S169: 152968
  S173: 148183
  S185: 134573
