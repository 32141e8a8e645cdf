"""Amazon's services."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Does, Library, Model
from checkyourself.dataflow.shapes import arguments_of, called, filter_of, written
from checkyourself.dataflow.values import Value
from checkyourself.libraries import dynamodb, filters, services


def _condition(call: Call) -> Value:
    tested = filters.condition_on(written(call.pick("receiver.0")) or "?", call.argument(0))
    return filter_of((tested,), "not" * (call.method == "ne"))


def _request(call: Call) -> Value | None:
    """Other services have a `query` too."""
    is_table = ".Table." in call.name or call.option("TableName")
    return dynamodb.request(call) if is_table else None


LIBRARY = Library(
    "import boto3\nfrom boto3.dynamodb.conditions import Key\ns3 = boto3.client('s3')\n"
    "notes = boto3.resource('dynamodb').Table('notes')",
    Model(
        "**.{Key,Attr}.{eq,ne,lt,lte,gt,gte,between,begins_with,is_in,contains}",
        _condition,
        "notes.query(KeyConditionExpression=Key('owner').eq(user))",
        "owner=session",
    ),
    Model(
        "**.{{get,put,update,delete}_item,query,scan}",
        _request,
        "notes.delete_item(Key={'id': input.id})",
        "delete notes id=input",
    ),
    Model(
        "**.Table.batch_writer",
        lambda call: called(call.name, arguments_of(call.receiver)),
        "notes.batch_writer().put_item(Item=input)",
        "insert notes",
    ),
    Model(
        "**.{batch_{get,write}_item,transact_{get,write}_items}",
        dynamodb.several,
        "boto3.client('dynamodb').batch_get_item(RequestItems={'notes': {'Keys': [input]}})",
        "read notes",
    ),
    Model(
        "**.{put_object,upload_fileobj}",
        services.upload,
        "s3.put_object(Key=input.name)",
        "upload name=input",
    ),
    Model(
        "**.upload_file",
        Does(Action.UPLOAD, named="storage", values="name=Key|-1 content=Filename|0"),
        "s3.upload_file(path, 'files', input.name)",
        "upload name=input",
    ),
    Model(
        "**.delete_object", services.remove, "s3.delete_object(Key=input.name)", "delete name=input"
    ),
    Model(
        "**.delete_objects **.{Object,objects.filter}.delete",
        Does(Action.DELETE, named=services.FILES, keys="name=Delete|receiver.Prefix|receiver.-1"),
        "boto3.resource('s3').Object('files', input.name).delete()",
        "delete name=input",
    ),
    Model(
        "**.{get_object,list_objects,list_objects_v2,download_file,download_fileobj}",
        Does(Action.READ, named=services.FILES, keys="name=Key|Prefix|1"),
        "s3.get_object(Key=input.name)",
        "read name=input",
    ),
    Model(
        "**.generate_presigned_url",
        services.presigned,
        "s3.generate_presigned_url('get_object', Params={'Key': input.name})",
        "read name=input",
    ),
    Model(
        "**.generate_presigned_post",
        services.presigned_upload,
        "s3.generate_presigned_post('files', input.name)",
        "upload name=input content=input",
    ),
    Model(
        "**.{invoke_model*,converse*}",
        services.language_model,
        "boto3.client('bedrock-runtime').invoke_model(body=input)",
        "model gives:llm",
    ),
)
