export {
  getProviderEnvVars,
  listKnownProviderAuthEnvVarNames,
  omitEnvKeysCaseInsensitive,
  resolveProviderAuthEnvVarCandidates,
} from "./lib/providers/auth/variables.js";
