#include "ibsim/base/files/source.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <libxml/encoding.h>
#include <libxml/globals.h>
#include <libxml/parser.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "ibsim/base/error.h"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlBuffer, xmlBufferFree)

char *ibf_path_in(const char *directory, const char *path)
{
    return !directory || g_path_is_absolute(path) ? g_strdup(path)
                                                  : g_build_filename(directory, path, NULL);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool fail_io(const char *name, int number, GError **error)
{
    return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", name, g_strerror(number));
}

static GPtrArray *list_folder(const char *folder, bool hidden, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries) {
        fail_io(folder, errno, error);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (hidden || name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

GPtrArray *ibf_folder_list(const char *folder, GError **error)
{
    return list_folder(folder, false, error);
}

GPtrArray *ibf_folder_list_all(const char *folder, GError **error)
{
    return list_folder(folder, true, error);
}

static bool fail_size(const char *name, uint64_t limit, GError **error)
{
    return ibf_set_error(error, IBF_ERROR_LIMIT, "%s: holds more than the limit of %u GiB", name,
                         (unsigned)(limit >> 30));
}

/* Reads the one stream of an opened archive to its end. */
static GBytes *drain(Archive *archive, const char *name, GError **error)
{
    g_autofree char *data = NULL;
    size_t size = 0, room = 0;
    struct archive_entry *entry;
    const int status = archive_read_next_header(archive, &entry);
    la_ssize_t got = status == ARCHIVE_OK ? 1 : status == ARCHIVE_EOF ? 0 : -1;
    while (got > 0) {
        if (size == room) {
            room = (size_t)CLAMP(2 * (uint64_t)room, 1 << 16, IBF_MAX_STREAM_SIZE + 1);
            char *larger = g_try_realloc(data, room);
            if (!larger) {
                fail_io(name, ENOMEM, error);
                return NULL;
            }
            data = larger;
        }
        got = archive_read_data(archive, data + size, room - size);
        size += (size_t)MAX(got, 0);
        if (size > IBF_MAX_STREAM_SIZE) {
            fail_size(name, IBF_MAX_STREAM_SIZE, error);
            return NULL;
        }
    }
    if (got < 0) {
        const char *cause = archive_error_string(archive);
        return ibf_null_error(error, IBF_ERROR_INPUT, "%s: damaged or cut short (%s)", name,
                              cause ? cause : "it does not decompress");
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

/* Gives a file's bytes as they are. */
static Archive *new_reader(void)
{
    Archive *archive = archive_read_new();
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

/* Only filters that libarchive was built with: for the others it would run a program. */
static Archive *new_decompressor(void)
{
    Archive *archive = new_reader();
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    return archive;
}

/* A gzip file ends with the CRC and the size of its last part, which libarchive does not check. */
static bool fits_gzip_trailer(GBytes *file, GBytes *content)
{
    size_t file_size, size;
    const char *raw = g_bytes_get_data(file, &file_size);
    const uint8_t *data = g_bytes_get_data(content, &size);
    uint32_t trailer[2];
    memcpy(trailer, raw + file_size - sizeof trailer, sizeof trailer);
    const size_t last = GUINT32_FROM_LE(trailer[1]);
    return last <= size && crc32_z(0, data + size - last, last) == GUINT32_FROM_LE(trailer[0]);
}

/* Takes over storage. */
static IbfSource *new_source(const char *name, GBytes *storage)
{
    IbfSource *source = g_new0(IbfSource, 1);
    source->name = g_utf8_make_valid(name, -1);
    source->storage = storage;
    source->data = g_bytes_get_data(storage, &source->size);
    if (!source->data)
        source->data = "";
    return source;
}

static void stay_silent(void *context G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

/* Appends the source to text as UTF-8. Is false at the first bytes that are no character. */
static bool convert(const IbfSource *source, xmlCharEncoding encoding, GString *text)
{
    enum {
        STEP = 1 << 16
    };
    xmlInitParser();
    xmlCharEncodingHandler *handler = xmlGetCharEncodingHandler(encoding);
    g_autoptr(xmlBuffer) in = xmlBufferCreate();
    g_autoptr(xmlBuffer) out = xmlBufferCreate();
    const xmlGenericErrorFunc complain = xmlGenericError;
    void *context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, stay_silent);
    bool fine = true;
    for (size_t at = 0; fine && at < source->size; at += STEP) {
        fine = xmlBufferAdd(in, (const xmlChar *)source->data + at,
                            (int)MIN(source->size - at, STEP)) == 0 &&
               xmlCharEncInFunc(handler, out, in) >= 0 && xmlBufferLength(in) < STEP;
        g_string_append_len(text, (const char *)xmlBufferContent(out), xmlBufferLength(out));
        xmlBufferEmpty(out);
    }
    xmlSetGenericErrorFunc(context, complain);
    xmlCharEncCloseFunc(handler);
    return fine && xmlBufferLength(in) == 0;
}

/* Takes over source, and returns it in UTF-8 if libxml2 finds it to be UTF-16. */
static IbfSource *undo_utf16(IbfSource *source, GError **error)
{
    const xmlCharEncoding encoding =
        xmlDetectCharEncoding((const unsigned char *)source->data, (int)MIN(source->size, 4));
    if (encoding != XML_CHAR_ENCODING_UTF16LE && encoding != XML_CHAR_ENCODING_UTF16BE)
        return source;
    g_autoptr(IbfSource) wide = source;
    if (wide->size > IBF_MAX_STREAM_SIZE) {
        fail_size(wide->name, IBF_MAX_STREAM_SIZE, error);
        return NULL;
    }
    g_autoptr(GString) text = g_string_sized_new(wide->size / 2);
    if (!convert(wide, encoding, text)) {
        size_t line = 1;
        for (size_t i = 0; i < text->len; i++)
            line += text->str[i] == '\n';
        return ibf_null_error(
            error, IBF_ERROR_INPUT,
            "%s:%zu: damaged or cut short (it starts as UTF-16, but this is no character)",
            wide->name, line);
    }
    if (g_str_has_prefix(text->str, "\uFEFF"))
        g_string_erase(text, 0, strlen("\uFEFF"));
    IbfSource *narrow = new_source(wide->name, g_string_free_to_bytes(g_steal_pointer(&text)));
    narrow->converted = true;
    return narrow;
}

static IbfSource *from_memory(const char *name, GBytes *bytes, GError **error)
{
    g_autoptr(Archive) archive = new_decompressor();
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    const bool plain = size == 0 || (archive_read_open_memory(archive, data, size) == ARCHIVE_OK &&
                                     archive_filter_count(archive) == 1);
    GBytes *content = plain ? g_bytes_ref(bytes) : drain(archive, name, error);
    if (content && !plain && archive_filter_count(archive) == 2 &&
        archive_filter_code(archive, 0) == ARCHIVE_FILTER_GZIP &&
        !fits_gzip_trailer(bytes, content)) {
        g_clear_pointer(&content, g_bytes_unref);
        g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT,
                    "%s: damaged or cut short (its checksum is wrong)", name);
    }
    return content ? undo_utf16(new_source(name, content), error) : NULL;
}

static IbfSource *from_descriptor(const char *name, int descriptor, GError **error)
{
    struct stat status;
    const int failure = fstat(descriptor, &status) != 0 ? errno
                        : S_ISDIR(status.st_mode)       ? EISDIR
                                                        : 0;
    if (failure) {
        fail_io(name, failure, error);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || descriptor == STDIN_FILENO) {
        g_autoptr(Archive) archive = new_reader();
        archive_read_open_fd(archive, descriptor, 1 << 16);
        g_autoptr(GBytes) bytes = drain(archive, name, error);
        return bytes ? from_memory(name, bytes, error) : NULL;
    }
    if ((uint64_t)status.st_size > IBF_MAX_FILE_SIZE) {
        fail_size(name, IBF_MAX_FILE_SIZE, error);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
    if (!file) {
        fail_io(name, errno, error);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    IbfSource *source = from_memory(name, bytes, error);
    if (source)
        source->mapped = source->storage == bytes;
    return source;
}

IbfSource *ibf_source_open(const char *directory, const char *path, GError **error)
{
    if (strcmp(path, "-") == 0)
        return from_descriptor("(standard input)", STDIN_FILENO, error);
    g_autofree char *full = ibf_path_in(directory, path);
    const int descriptor = open(full, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_io(full, errno, error);
        return NULL;
    }
    IbfSource *source = from_descriptor(path, descriptor, error);
    close(descriptor);
    return source;
}

IbfSource *ibf_source_wrap(const char *name, const void *bytes, size_t size, GError **error)
{
    g_autoptr(GBytes) borrowed = g_bytes_new_static(bytes, size);
    return from_memory(name, borrowed, error);
}

void ibf_source_release(const IbfSource *source, size_t size)
{
    if (source->mapped)
        madvise((void *)source->data, size, MADV_DONTNEED);
}

void ibf_source_free(IbfSource *source)
{
    if (!source)
        return;
    g_bytes_unref(source->storage);
    g_free(source->name);
    g_free(source);
}
