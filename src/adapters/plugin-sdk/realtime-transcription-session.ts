export * from "./lib/realtime/transcription-socket.js";
