// Reads the list's index and shards, which `render/listing.py` packs, loading only those needed.
"use strict";

const valetData = (() => {
  const STATUSES = ["pass", "fail", "not_evaluated"];
  const DIGEST_LENGTH = 10;
  const MOST_AT_ONCE = 8;
  const received = { index: null, shards: new Map() };
  const requests = new Map();
  const groupNames = new Map();
  let scopes = [];

  /** The index and each shard are scripts that call this. */
  window.valetList = (kind, data) => {
    if (kind === "shard") {
      received.shards.set(data.name, unpack(data));
      return;
    }
    received.index = data;
    scopes = data.scopes.map(([digest, names, place, ...counts]) => {
      groupNames.set(digest, names[0]);
      return { ...scopeOf(digest, names, data.places[place]), counts };
    });
  };

  function scopeOf(digest, names, [environment, workspace, workspaceKey, team, teamKey]) {
    return {
      digest,
      names,
      environment: [environment],
      workspace: [workspace || "no_workspace", workspaceKey],
      team: [team || "workspace_shared", teamKey],
    };
  }

  function unpack({ texts, runs }) {
    return runs.flatMap(([results, totals]) => {
      const run = { totals: texts[totals] };
      return results.map(([id, time, ...rest]) => {
        const [[groupId, group, key], place, tone, asset, data, batch, verdict, detail, tags] =
          rest.slice(0, 9).map((at) => texts[at]);
        const [failures, inferred] = rest.slice(9);
        const digest = groupId.slice(-DIGEST_LENGTH);
        const names = [group, key, groupNames.get(digest) ?? group];
        let text;
        return {
          id, time, run, groupId, group, tone, asset, data, verdict, detail, tags, inferred,
          stamp: valetFilters.stamp(time),
          status: tone === "caveat" ? "pass" : tone,
          scope: scopeOf(digest, names, place),
          searchable: () =>
            (text ??= [group, asset, data, batch, ...failures.map((at) => texts[at])]
              .join("\n").toLowerCase()),
        };
      });
    });
  }

  async function load(name) {
    if (!requests.has(name)) requests.set(name, valet.loadScript(`../list/${name}.js`));
    try {
      await requests.get(name);
    } catch (error) {
      requests.delete(name);
      throw error;
    }
    return received.shards.get(name);
  }

  /** Each scope and status that the filters admit: its bit in a shard's filter, and its count. */
  function admitted(filters) {
    return scopes.flatMap((scope, at) =>
      scope.counts
        .map((count, offset) => ({ count, offset, bit: (3 * at + offset) % received.index.width }))
        .filter(({ count, offset }) => count && [STATUSES[offset], ""].includes(filters.status))
        .filter(() => filters.inScope(scope)),
    );
  }

  /** How many results match, or undefined if only reading them all would tell. */
  function count(filters) {
    if (!filters.isCounted) return undefined;
    return admitted(filters).reduce((sum, each) => sum + each.count, 0);
  }

  /** The matching results, newest first. `isWanted` lets a search that was replaced stop early. */
  async function* search(filters, isWanted) {
    const bits = admitted(filters).map(({ bit }) => bit);
    const names = received.index.shards
      // A shard ends no later than the second in which the next newer one starts.
      .filter(([, first], at, shards) => filters.inPeriod(first, `${shards[at - 1]?.[1] ?? 9999}.999999`))
      .filter(([, , packed]) => {
        const bytes = atob(packed);
        return bits.some((bit) => (bytes.charCodeAt(bit >> 3) >> (bit & 7)) & 1);
      })
      .map(([name]) => name);
    // One shard usually fills a page. The longer a search runs, the more it asks for at once.
    for (let done = 0; done < names.length && isWanted(); ) {
      const batch = names.slice(done, done + Math.min(1 + (done >> 2), MOST_AT_ONCE));
      for (const results of await Promise.all(batch.map(load))) yield* results.filter(filters.accepts);
      done += batch.length;
    }
  }

  return { count, search, scopes: () => scopes, isReady: () => Boolean(received.index) };
})();
