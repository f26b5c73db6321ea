export * from "./provider-stream.js";
