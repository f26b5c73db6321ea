export * from "./provider-setup.js";
