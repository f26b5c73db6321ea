export const authoringCodes = {
  tool_metadata_missing: [
    "`plugins build` was given an entry that `defineToolPlugin` did not make.",
    "Keep that plugin's manifest by hand, or name another entry with `--entry`.",
  ],
  metadata_stale: [
    "The manifest or `package.json` no longer says what the entry does.",
    "Run `chela plugins build`, and commit the result.",
  ],
  build_stale: ["A compiled entry does not say what its source does.", "Compile the plugin again."],
  project_exists: ["`plugins init` would overwrite a file.", "Choose another `--directory`, or pass `--force`."],
  project_write_failed: [
    "A file of a plugin's project could not be written.",
    "Make the file and its folder writable.",
  ],
} as const;
