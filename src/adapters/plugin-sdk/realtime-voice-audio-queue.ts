export * from "./lib/realtime/audio-queue.js";
