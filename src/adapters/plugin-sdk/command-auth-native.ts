export * from "./command-auth.js";
