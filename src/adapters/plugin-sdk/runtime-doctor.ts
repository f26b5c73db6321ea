export * from "./runtime-doctor-migrations.js";
