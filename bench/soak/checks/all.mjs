import { leasesApart, oneOwner, transcriptsInOrder, turnsApart, workersAccounted } from "./exclusive.mjs";
import { usageFlat } from "./flat.mjs";
import { answersKept, injectionsOnce, jobsOnce, messagesKept, messagesOnce, stateKept } from "./kept.mjs";
import { allRecover, enoughWork, noExitUnasked, outagesTold, refusalsExplained } from "./service.mjs";

/** Each is a pure function of the history and of the store's last contents, and gives a sentence for each violation. */
export const CHECKS = {
  messagesKept,
  answersKept,
  messagesOnce,
  injectionsOnce,
  jobsOnce,
  stateKept,
  transcriptsInOrder,
  turnsApart,
  leasesApart,
  oneOwner,
  workersAccounted,
  noExitUnasked,
  refusalsExplained,
  outagesTold,
  allRecover,
  enoughWork,
  usageFlat,
};

export const violationsOf = (events, store) =>
  Object.entries(CHECKS).flatMap(([check, find]) => find(events, store).map((message) => ({ check, message })));
