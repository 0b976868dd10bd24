// What the results list's query string means. Nothing here touches the page.
"use strict";

const valetFilters = (() => {
  const STATUSES = new Map([
    ["pass", "pass"], ["passed", "pass"], ["fail", "fail"], ["failed", "fail"],
    ["not_evaluated", "not_evaluated"],
  ]);
  // A "+" in a query string arrives as a space, so a space may begin an offset.
  const TIME =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(?:Z|([-+ ])(\d\d):?(\d\d)?)?)?$/i;

  /** A time as fixed-width UTC text, which compares as it sorts. */
  const stamp = (time, fraction = time.slice(20, -1)) =>
    `${time.slice(0, 19)}.${fraction.padEnd(6, "0").slice(0, 6)}`;

  /** An ISO 8601 date or time as a stamp, or "" if it is neither. A bare end date covers its day. */
  function bound(text, isEnd) {
    const parts = TIME.exec(text);
    if (!parts) return "";
    const [, year, month, day, hour, minute = "00", second = "00", fraction = ""] = parts;
    const [sign, zoneHours = 0, zoneMinutes = 0] = parts.slice(8);
    const wholeDay = isEnd && hour === undefined;
    const clock = wholeDay ? "23:59:59" : `${hour ?? "00"}:${minute}:${second}`;
    const local = new Date(`${year}-${month}-${day}T${clock}Z`);
    if (local.getUTCDate() !== Number(day)) return "";
    const offset = (sign === "-" ? -1 : 1) * (zoneHours * 60 + Number(zoneMinutes));
    return stamp(new Date(local - offset * 60000).toISOString(), wholeDay ? "999999" : fraction);
  }

  const isAmong = (wanted, names) => !wanted || names.some((name) => name.toLowerCase() === wanted);

  function read(query) {
    const given = (name) => (query.get(name) ?? "").trim();
    const [group, environment, workspace, team] = ["rule_group", "environment", "workspace", "team"]
      .map((name) => given(name).toLowerCase());
    const status = STATUSES.get(given("status").toLowerCase()) ?? "";
    const [start, end] = [bound(given("start_date"), false), bound(given("end_date"), true)];
    const words = given("q").toLowerCase().split(/\s+/).filter(Boolean);
    const unreadable = [!start && given("start_date"), !end && given("end_date")].filter(Boolean);

    const inGroup = (scope) =>
      isAmong(group, scope.names) || group === scope.digest || group.endsWith(`-${scope.digest}`);
    const inScope = (scope) =>
      inGroup(scope) &&
      isAmong(environment, scope.environment) &&
      isAmong(workspace, scope.workspace) &&
      isAmong(team, scope.team);
    const inPeriod = (first, last) => (!start || last >= start) && (!end || first <= end);
    const accepts = (result) =>
      (!status || result.status === status) &&
      inPeriod(result.stamp, result.stamp) &&
      inScope(result.scope) &&
      words.every((word) => result.searchable().includes(word));

    return {
      status, unreadable, inGroup, inScope, inPeriod, accepts,
      isSet: Boolean(group || environment || workspace || team || status || start || end || words[0]),
      // Without dates or text, the index alone knows how many results match.
      isCounted: !start && !end && !words.length,
    };
  }

  return { read, stamp };
})();
