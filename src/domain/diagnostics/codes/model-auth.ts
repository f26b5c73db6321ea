export const modelAuthCodes = {
  auth_refresh_failed: ["A stored sign-in has expired, and was not renewed.", "Run `chela models auth login` again."],
  auth_exchange_failed: ["A provider's plugin got no token for the key.", "Check the key, or sign in again."],
  auth_method_unknown: [
    "No plugin offers that provider, or that way to sign in.",
    "Name one of those listed, or use `chela models auth paste-api-key`.",
  ],
  auth_login_failed: ["The sign-in failed, or was cancelled.", "See the reason, and run the command again."],
  auth_profile_unknown: ["The agent has no usable profile of that id.", "See `chela models auth list`."],
  auth_profile_invalid: ["A credential is malformed, or past a limit.", "Mend the plugin, or remove old profiles."],
} as const;
