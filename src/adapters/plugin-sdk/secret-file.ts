export {
  readSecretFile,
  readSecretFileSync,
  type SecretFileReadOptions,
  tryReadSecretFileSync,
} from "./lib/credentials/secret-file.js";
