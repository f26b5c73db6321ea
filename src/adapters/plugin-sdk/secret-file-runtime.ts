export * from "./lib/credentials/secret-file.js";
