//! The sources, sinks and sanitizers of each language's own library and its common frameworks.
//!
//! `a.b` is the end of a path, after imports are written out and with a parameter's type in place of
//! its name. `.b` is a member of anything. A sink takes its first argument unless it names another.

use tenet_graph::Language;

use super::rules::Harm::*;
use super::rules::Role::{self, *};
use super::rules::{Harm, Harms};

const fn cleans(harm: Harm) -> Role {
    Sanitizer(Harms::of(harm))
}

const CLEANS_ALL: Role = Sanitizer(Harms::ALL);
/// Percent-encoding leaves nothing that a page or an address would read as its own.
const ENCODES: Role =
    Sanitizer(Harms(Harms::of(Html).0 | Harms::of(Redirect).0 | Harms::of(Request).0));

const PYTHON: &[(Role, &str)] = &[
    (
        Source,
        "request.args request.form request.values request.json request.get_json request.data request.get_data \
        request.files request.cookies request.headers request.query_string request.view_args request.referrer \
        request.GET request.POST request.FILES request.COOKIES request.META request.body \
        request.query_params request.path_params request.match_info request.query \
        self.get_argument self.rfile",
    ),
    (OwnAddress, "request.path request.path_info request.get_full_path request.url"),
    (LocalSource, "input sys.argv sys.stdin os.environ os.getenv .parse_args"),
    (Route, ".route .get .post .put .patch .delete .websocket"),
    (
        Sink(Command),
        "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell \
        subprocess.run(program) subprocess.call(program) subprocess.check_call(program) subprocess.check_output(program) \
        subprocess.Popen(program) os.execv os.execvp os.execl os.execlp",
    ),
    (
        Sink(Code),
        "eval exec __import__ importlib.import_module flask.render_template_string jinja2.Template .from_string",
    ),
    (
        Sink(Sql),
        ".execute .executemany .executescript objects.raw expressions.RawSQL sqlalchemy.text pandas.read_sql",
    ),
    (Sink(Deserialization), "pickle.loads pickle.load marshal.loads yaml.unsafe_load dill.loads"),
    (
        Sink(Path),
        "open io.open os.remove os.unlink os.rmdir os.rename(*) os.listdir os.makedirs shutil.rmtree shutil.copy(*) \
        shutil.copyfile(*) shutil.move(*) flask.send_file",
    ),
    (
        Sink(Request),
        "requests.get requests.post requests.put requests.delete requests.request(2) httpx.get httpx.post request.urlopen",
    ),
    (
        Sink(Redirect),
        "flask.redirect shortcuts.redirect http.HttpResponseRedirect http.HttpResponsePermanentRedirect responses.RedirectResponse",
    ),
    (
        Sink(Html),
        "safestring.mark_safe markupsafe.Markup http.HttpResponse flask.make_response responses.HTMLResponse",
    ),
    (
        CLEANS_ALL,
        "int float bool len round hash isinstance hasattr uuid.UUID decimal.Decimal .hexdigest .strptime text.slugify",
    ),
    (cleans(Command), "shlex.quote shlex.join pipes.quote"),
    (
        cleans(Html),
        "escape .escape .conditional_escape .format_html bleach.clean .render .render_template .render_to_string json.dumps .jsonify",
    ),
    (cleans(Path), "path.basename .secure_filename .safe_join"),
    (cleans(Redirect), ".url_for .reverse"),
    (ENCODES, "parse.quote parse.quote_plus .urlencode"),
];

const SCRIPT: &[(Role, &str)] = &[
    (
        Source,
        "req.query req.queries req.body req.params req.param req.headers req.header req.get req.cookies \
        req.json req.text req.parseBody req.formData request.query request.body request.params \
        request.headers request.json request.text request.formData ctx.query ctx.params \
        location.search location.hash document.cookie document.referrer",
    ),
    (OwnAddress, "req.url req.path req.originalUrl request.url"),
    (LocalSource, "process.argv process.env process.stdin"),
    (
        Sink(Command),
        "child_process.exec child_process.execSync child_process.spawn(program) child_process.spawnSync(program) \
        child_process.execFile(program) child_process.execFileSync(program)",
    ),
    (
        Sink(Code),
        "eval Function(*) require vm.runInNewContext vm.runInThisContext vm.runInContext vm.Script",
    ),
    (
        Sink(Sql),
        "db.query pool.query client.query connection.query conn.query sequelize.query db.exec db.run db.all db.prepare \
        .execute knex.raw .$queryRawUnsafe .$executeRawUnsafe",
    ),
    (
        Sink(Path),
        ".readFile .readFileSync .writeFile .writeFileSync .appendFile .createReadStream .createWriteStream .unlink \
        .unlinkSync .rmSync fs.rm .readdir .readdirSync res.sendFile res.download Bun.file",
    ),
    (
        Sink(Request),
        "fetch axios axios.get axios.post http.get https.get http.request https.request",
    ),
    (
        Sink(Redirect),
        "res.redirect(*) reply.redirect(*) c.redirect ctx.redirect Response.redirect location.assign location.replace",
    ),
    (
        Sink(Html),
        ".innerHTML .outerHTML .insertAdjacentHTML(2) document.write res.send res.write res.end c.html",
    ),
    (CLEANS_ALL, "parseInt parseFloat Number Boolean BigInt .length .indexOf .digest"),
    (cleans(Html), "escapeHtml .escapeHtml .sanitize JSON.stringify"),
    (cleans(Sql), ".escape .escapeId"),
    (cleans(Path), "path.basename"),
    (ENCODES, "encodeURIComponent"),
];

const GO: &[(Role, &str)] = &[
    (
        Source,
        "Request.URL Request.Body Request.Header Request.Form Request.PostForm Request.FormValue Request.PostFormValue \
        Request.PathValue Request.FormFile Request.Cookie Request.RequestURI Request.Referer Context.Query \
        Context.DefaultQuery Context.Param Context.PostForm Context.GetHeader Context.Cookie Context.FormFile \
        Context.QueryParam Context.FormValue mux.Vars chi.URLParam",
    ),
    (LocalSource, "os.Args os.Getenv os.Stdin flag.Arg flag.Args"),
    (Sink(Command), "exec.Command(program) exec.CommandContext(2) syscall.Exec os.StartProcess"),
    (
        Sink(Sql),
        ".Query .QueryRow .Exec .Prepare .Raw .QueryContext(2) .QueryRowContext(2) .ExecContext(2)",
    ),
    (
        Sink(Path),
        "os.Open os.OpenFile os.Create os.ReadFile os.WriteFile os.Remove os.RemoveAll os.MkdirAll os.ReadDir \
        ioutil.ReadFile ioutil.WriteFile http.ServeFile(3) Context.File",
    ),
    (
        Sink(Request),
        "http.Get http.Post http.Head http.NewRequest(2) http.NewRequestWithContext(3)",
    ),
    (Sink(Redirect), "http.Redirect(3) Context.Redirect(2)"),
    (Sink(Html), "template.HTML template.JS ResponseWriter.Write"),
    (
        CLEANS_ALL,
        "strconv.Atoi strconv.ParseInt strconv.ParseUint strconv.ParseFloat strconv.ParseBool len uuid.Parse",
    ),
    (cleans(Html), "html.EscapeString template.HTMLEscapeString json.Marshal"),
    (cleans(Path), "filepath.Base path.Base"),
    (ENCODES, "url.QueryEscape url.PathEscape"),
];

const RUST: &[(Role, &str)] = &[
    (
        Source,
        "HttpRequest.query_string HttpRequest.match_info HttpRequest.headers Request.uri Request.headers Request.body Request.into_body",
    ),
    (LocalSource, "env.args env.args_os env.var env.var_os io.stdin"),
    (Extractor, "Query Path Json Form"),
    (Sink(Command), "Command.new .arg(program) .args(program)"),
    (
        Sink(Sql),
        "sqlx.query sqlx.query_as sqlx.query_scalar diesel.sql_query .execute .execute_batch .batch_execute .prepare .query_row .query_one",
    ),
    (
        Sink(Path),
        "File.open File.create fs.read fs.read_to_string fs.write fs.remove_file fs.remove_dir_all fs.read_dir fs.copy(*) NamedFile.open",
    ),
    (Sink(Request), "reqwest.get blocking.get ureq.get client.get client.post"),
    (Sink(Redirect), "Redirect.to Redirect.temporary Redirect.permanent"),
    (Sink(Html), "response.Html maud.PreEscaped"),
    (CLEANS_ALL, ".parse .len .is_empty .is_some .is_none .is_ok .is_err .count"),
    (cleans(Html), "html_escape.encode_text ammonia.clean"),
    (cleans(Path), ".file_name"),
    (ENCODES, "urlencoding.encode"),
];

pub(super) const FAMILIES: [Language; 4] =
    [Language::Python, Language::TypeScript, Language::Go, Language::Rust];

pub(super) fn of(family: Language) -> impl Iterator<Item = (Role, &'static str)> {
    let tables = FAMILIES.into_iter().zip([PYTHON, SCRIPT, GO, RUST]);
    tables.filter(move |it| it.0 == family).flat_map(|it| it.1).copied()
}

/// Whether a library's function of this name answers from a store, with nothing of its arguments.
pub(super) fn is_lookup(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [
        "get", "find", "fetch", "filter", "exclude", "lookup", "query", "exec", "has", "is",
        "contains", "includes", "starts", "ends",
    ]
    .iter()
    .any(|it| name.starts_with(it))
}
