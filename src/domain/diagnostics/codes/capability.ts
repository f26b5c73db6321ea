export const capabilityCodes = {
  capability_unknown: [
    "No enabled plugin has a provider of that kind, or of that name.",
    "Install and enable one, or correct the name.",
  ],
  capability_unconfigured: [
    "Providers of that kind are there, but none has what it needs.",
    "Set the variable or the setting that the message names.",
  ],
  capability_disabled: ["The config switches that kind of provider off.", "Remove the key that the message names."],
  capability_out_of_scope: [
    "A scope under tools.media rules out understanding media in this chat.",
    "Add a rule that allows it.",
  ],
  capability_failed: [
    "Every provider that was tried failed. The message lists the attempts.",
    "Mend the cause, or choose another provider.",
  ],
  capability_input_invalid: [
    "A search, fetch, speech or media call was given input that it refuses.",
    "Correct what the message names.",
  ],
  capability_media_unsaved: [
    "What a provider made could not be written to the media store.",
    "Make room in the state folder, or let Chela write there.",
  ],
} as const;
