export * from "./lib/files/temp.js";
