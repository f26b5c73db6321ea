import { join } from "node:path";
import { buildPage } from "../../scripts/build-page.js";

export default () => buildPage(join(import.meta.dirname, "../../dist"));
