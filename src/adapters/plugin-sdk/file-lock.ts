export * from "./lib/files/lock.js";
