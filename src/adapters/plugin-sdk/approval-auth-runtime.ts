export * from "./lib/access/approvers.js";
