//! Causes in the job's queries and in the data that it reads.

use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "sql.analysis",
        headline: "a query is not valid, or names a table, column or function that does not exist",
        meaning: "The query was rejected before it ran. If it ran before, a schema has changed, or the job uses another database or catalog.",
        user_can: "Compare the names in the message with the table's current schema. If a whole table is missing, check the database, and check that the job has hive-site.xml.",
        patterns: &[
            root("UNRESOLVED_COLUMN"),
            root("UNRESOLVED_ROUTINE"),
            root("TABLE_OR_VIEW_NOT_FOUND"),
            root("SCHEMA_NOT_FOUND"),
            root("PARSE_SYNTAX_ERROR"),
            root("AMBIGUOUS_REFERENCE"),
            root("DATATYPE_MISMATCH"),
            root("Table or view not found"),
            root("AnalysisException: …annot resolve"),
            root("Undefined function: "),
            root("NoSuchTableException"),
            root("NoSuchDatabaseException"),
            root("parser.ParseException"),
            root("utils.ParseException"),
            root("FAILED: ParseException"),
            root("SemanticException [Error 10"),
            root("SemanticException…Table not found"),
            root("SqlParserException"),
            root("SqlValidatorException"),
            symptom("AnalysisException").unless(NOT_ABOUT_A_QUERY),
            symptom("SemanticException").unless(NOT_ABOUT_A_QUERY),
        ],
        specific_advice: check_query,
        examples: &[
            "pyspark.errors.exceptions.captured.AnalysisException: [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `country` cannot be resolved.",
            "FAILED: SemanticException [Error 10001]: Line 1:14 Table not found 'orders'",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "data.malformed",
        headline: "a record or a file does not match its schema or format",
        meaning: "A value could not be cast or parsed, a file is corrupt or incomplete, or the files of one table have different schemas.",
        user_can: "Look at the value or the file that the message names. Repair or move it, correct the schema, or read with a mode that tolerates bad records.",
        patterns: &[
            root("is NOT NULL, however, a null value"),
            root("CAST_INVALID_INPUT"),
            root("CAST_OVERFLOW"),
            root("CANNOT_PARSE_TIMESTAMP"),
            root("PARSE_DATETIME_BY_NEW_PARSER"),
            root("Fail to parse…in the new parser"),
            root("MALFORMED_RECORD_IN_PARSING"),
            root("Malformed records are detected"),
            root("Malformed CSV record"),
            root("BadRecordException"),
            root("ParquetDecodingException"),
            root("Parquet column cannot be converted"),
            root("SchemaColumnConvertNotSupportedException"),
            root("is not a Parquet file"),
            root("Malformed ORC file"),
            root("Failed to merge incompatible data types"),
            root("is not a valid external type for schema"),
            root("expressions.Mutable…cannot be cast to"),
            root("hadoop.io.…Writable cannot be cast to").near(&["hive.serde2"]),
            root("serde2.SerDeException"),
            root("not a SequenceFile"),
            root("Not an Avro data file"),
            root("not a gzip file"),
            root("Not in GZIP format"),
            root("incorrect header check"),
            root("Unexpected end of input stream"),
            root("fs.ChecksumException"),
            root("Failed to deserialize JSON"),
            symptom("Could not read footer"),
        ],
        examples: &[
            "org.apache.spark.SparkNumberFormatException: [CAST_INVALID_INPUT] The value '3 pcs' of the type \"STRING\" cannot be cast to \"INT\" because it is malformed.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "io.codec-missing",
        headline: "a compression codec that it needs is not installed",
        meaning: "LZO is not a part of Hadoop. Zstandard, and before Hadoop 3.3.1 also Snappy and LZ4, need Hadoop's native library on each node.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Submit the codec's jar with the job and list the codec in io.compression.codecs, or use another compression.",
        admin_can: "Run 'hadoop checknative -a' on the node, and install the library that it lacks.",
        patterns: &[
            root("No LZO codec found"),
            root("Compression codec…not found"),
            root("Codec…was not found"),
            root("ClassNotFoundException: …compression.lzo."),
            root("native-lzo library not available"),
            root("native snappy library not available"),
            root("native zStandard library not available"),
            root("native lz4 library not available"),
            root("UnsatisfiedLinkError: …NativeCodeLoader.buildSupports"),
            root("CODEC_NOT_AVAILABLE"),
        ],
        refines: &["java.class-not-found"],
        examples: &[
            "java.lang.IllegalArgumentException: Compression codec com.hadoop.compression.lzo.LzoCodec not found.\nCaused by: java.lang.ClassNotFoundException: Class com.hadoop.compression.lzo.LzoCodec not found",
        ],
        ..Cause::DEFAULTS
    },
];

/// Spark and Hive also wrap the errors of the metastore and of the file system in these exceptions.
const NOT_ABOUT_A_QUERY: &[&str] = &["HiveException", "MetaException", "infer schema", "already exists"];

fn check_query(context: &FailureContext) -> Option<Advice> {
    let place = context.user_python_frame().or(context.user_java_frame().map(str::to_owned))?;
    Some(Advice::new(format!("Check the query at {place}.")))
}
