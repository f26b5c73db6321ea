export * from "./lib/media/mime.js";
