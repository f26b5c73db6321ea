export const authSubpaths = {
  "provider-auth-aliases": "private",
  "provider-auth-login-flow-runtime": "private",
  "provider-auth-result": "private",
  "provider-auth-runtime": "private",
  "provider-env-vars": "private",
  "provider-oauth-runtime": "private",
} as const;
