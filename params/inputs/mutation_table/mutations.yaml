- id: skip-signature-check
  file: tickets.py
  find: "not hmac.compare_digest(signed, signature(key, name, issued))"
  replace: "False"
  why: Anyone could write their own ticket
  expect: test_other_key_is_refused

- id: leave-date-unsigned
  file: tickets.py
  find: "{issued}:{name}"
  replace: "{name}"
  why: An old ticket could be given a new date

- id: never-expire
  file: tickets.py
  find: "now - issued <= lifetime"
  replace: "True"
  why: A ticket would be good for ever

- id: expire-a-second-early
  file: tickets.py
  find: "<= lifetime"
  replace: "< lifetime"
  why: A ticket would be refused in its last second
