export { runTasksWithConcurrency } from "./lib/timing/concurrency.js";
