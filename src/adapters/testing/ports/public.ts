/** `chela/testing/ports`: what an adapter of a port must do, as cases for any test runner. */
export type { ContractCase } from "./cases.js";
export { configSourceContract } from "./config-source.js";
export { type SecretsUnderTest, secretsContract } from "./secrets.js";
export { type StorageContractOptions, storageContract } from "./storage/suite.js";
