export const providerCodes = {
  provider_failed: ["A plugin's provider threw.", "Mend the cause that the message names, or the plugin's settings."],
  provider_timeout: ["A plugin's provider did not answer in time.", "Try again, or give it more time."],
} as const;
