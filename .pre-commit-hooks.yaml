- id: faultcast
  name: faultcast review
  description: Score the staged change. It stops the commit only if you set a limit, such as --fail-standing 90%.
  entry: faultcast review --staged
  language: python
  pass_filenames: false
  always_run: true # Or a commit that only deletes files is passed by.
  stages: [pre-commit]
  verbose: true
  minimum_pre_commit_version: "3.2.0"
