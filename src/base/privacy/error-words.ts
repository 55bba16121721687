// The words of which errors about logs, files and databases are made. One of them alone gives nothing away.

const WORDS = new Set(
  `a abort aborted absolute accepted access acquire across adapter addition address adjacent advertised after agent
  ai allow already always an and announced another appear append are args argument array artifact as assemble
  assembler assistant at attached attachment attempt back bad batch be because been before begin being belong below
  between bind block boolean bound boundary broken build busy but by byte call can cannot canonical captured carries
  carry catalog cause chain change changing character check child children chronology chunk cite clean close code
  codec collide column command committed compact compaction complete config connect connection constraint
  constructor contain content context contiguous converter coordinate corrupt corruption could count create cross
  current cut cwd cycle data database deadlock declare decode decoder deepseek default defer define definition delay
  delegation delivery denied dense densely deny depth descriptor detected developer device differ directories
  directory disagree disk dispatch dispose do does done drain dsh dt duplicate duration during eacces each eagain
  earlier ebusy econnrefused econnreset edge edquot eexist effort eio eisdir eligible embed embedded emfile empty
  encode encoder end endpoint enoent enospc enotdir entries entry envelope eperm epipe equal erofs error escape
  etimedout even event every exact exactly exceed exist exit expect explicit fact fail failure false feedback field
  file filename filter finish finite first flat flush for fork form format found frame from function gap generate
  generation given goal got handle harness has have head header held historical history human id identified
  identifies identify identity if ignorable image implemented in inbox include incomplete inconsistent increasing
  index inherited inline input inserted install instance instead integer internal into invalid invariant is it item
  iterable its json jsonb jsonl keep key kind label lack large last layout lead least leave left legacy length less
  lifecycle limit line link live llm load lock log logical long loop lossless losslessly malformed many mark marker
  match materialize max maximum may member memory message metadata migrate migration mismatch missing mode model ms
  much multiple must name negative nested new newer next no node non noncanonical nonempty not notice null number
  object observed obsolete occur of offload offset omit omitted on one only op opaque open operation optional or
  origin original out output outside overlap own owned owner pair parent parse partial path payload per permission
  permitted persistence phase physical plain plugin policy position positive pre predeclared prefix present preserve
  preset previously prior project projection prompt properties property protected provider prune ptc publish query
  range rating raw react read reason reasoning record ref reference refuse refusing registered reject rejection
  relation release remain removal remove repair repeat replace replacement replay request require reserved reset
  resolve response restore restorer result retain retired retries retry return reuse rewrite role root round route
  row run safe safely sandbox schedule scope search second section seed segment seq sequence serializable series
  server session set settlement shadow share shorter size skip snapshot socket source space span splice split sql
  sqlite stack stage start state status stay step storage store stream strictly string sub subagent successful such
  summary supply support surface surrounding syntax system table tail target temporary terminate text than the this
  through throw time timeout title to together token too tool torn trailing transaction transform true truncated
  turn type unable unavailable unchanged unclassified undefined unexpected unicode unique unknown unparsable
  unrecognized unresolved unseeded unsupported unterminated up usage use user utf valid validate validation
  validator value varying verification version violate void was web were when which while whitespace with without
  would wrapper write wrong zstandard zstd`.split(/\s+/),
)

export function isErrorWord(word: string): boolean {
  const lower = word.toLowerCase()
  return ['', 's', 'es', 'd', 'ed', 'ing'].some(
    (ending) => lower.endsWith(ending) && WORDS.has(lower.slice(0, lower.length - ending.length)),
  )
}
