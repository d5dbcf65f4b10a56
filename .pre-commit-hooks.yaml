- id: mindful-harness-check
  name: Check the repository's assumptions
  description: Needs mindful-harness on the PATH
  entry: mindful-harness check
  language: system
  pass_filenames: false
  always_run: true
