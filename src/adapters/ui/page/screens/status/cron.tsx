import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const CronScreen = (): VNode => <Screen title="Cron" />;
