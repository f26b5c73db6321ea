/** Gives each subject's readings. The subjects take turns, so that a machine whose speed drifts slows them alike. */
export const inTurns = async (subjects, rounds, read) => {
  const readings = subjects.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, subject] of subjects.entries()) readings[index].push(await read(subject));
  }
  return readings;
};
