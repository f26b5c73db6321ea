/** The program that `plugins check` runs a plugin in. It is ended by the command, never by itself. */
import { json } from "node:stream/consumers";
import type { Job } from "../../check/job.js";
import { Journal } from "./journal.js";
import { readInstalled } from "./packaging.js";
import { Steps } from "./steps.js";
import { watchProcess } from "./watchers.js";

const job = (await json(process.stdin)) as Job;
const journal = new Journal(job);
const steps = new Steps(job, await readInstalled(job.root), journal);
watchProcess(journal, job.scratch, steps.locate);
await steps.run();
journal.write({ done: true });
